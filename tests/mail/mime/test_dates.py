from datetime import UTC, datetime

import pytest

from nbdesk.mail.mime.dates import seconds_since_1970


@pytest.mark.parametrize(
    "value",
    [
        "Tue, 4 Mar 2025 15:00:00 +0100 (GMT+05:00)",
        "Tue, 4 Mar 2025 15:00:00 GMT +0100",
        "Tue, 4 Mar 2025 15:00:00 GMT+1",
        "Tue, 4 Mar 2025 19:30:00 UTC+05:30",
        "Tue, 4 Mar 2025 16:00:00 +02:00",
        "Tue, 4 Mar 2025 16:00:00.123+02",
        "Tue, 4 Mar 2025 07:00:00 -700",
        "Tue, 4 Mar 2025 15:00:00 CET",
        "Tue, 4 Mar 2025 14:00:00 GMT",
        "Tue Mar 04 2025 15:00:00 GMT+0100 (Central European Time)",
        "Tue Mar 4 15:00:00 2025 +01:00",
        "04 Mar 25 2:00:00 PM",
        "Tuesday, March 4, 2025 2:00 p.m.",
        "4 Mar 2025 9:00:00 AM EST",
        "4 Mar 2025 3:00:00pm +0100",
        "4 Mar 2025 14:00:00 PM",
        "5 Mar 2025 12:00:00 AM +1000",
        "4-Mar-2025 14:00:00",
        "2025-03-04T16:00:00+02:00",
    ],
)
def test_each_way_to_write_a_moment_gives_that_moment(value):
    assert seconds_since_1970(value) == datetime(2025, 3, 4, 14, tzinfo=UTC).timestamp()
