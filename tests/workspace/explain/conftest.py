from tests.mail.sources.imap.conftest import own_keyring_and_config, start  # noqa: F401
