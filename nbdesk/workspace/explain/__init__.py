"""Why a message got its verdict, and what each word tells."""
