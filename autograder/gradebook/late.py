"""The late arithmetic."""

import math
from datetime import datetime, timedelta, tzinfo
from fractions import Fraction
from zoneinfo import ZoneInfo

from msgspec import Struct

from autograder.gradebook.facts import Extension, LatePolicy
from autograder.gradebook.points import exact, format_points

DAY = timedelta(days=1)


class Lateness(Struct, frozen=True):
    due: datetime
    """This student's own deadline, after any extension."""
    submitted_at: datetime | None
    days: int | None
    """None when the download gives no time and nobody has supplied one."""
    percent: float
    explanation: str
    """The arithmetic in words, for the student."""


def zone_of(policy: LatePolicy) -> tzinfo | None:
    return ZoneInfo(policy.timezone) if policy.timezone else policy.due.tzinfo


def local(time: datetime, policy: LatePolicy) -> datetime:
    """The time on the course's clock. A time with no zone is taken to be on that clock already."""
    zone = zone_of(policy)
    return time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone)


def assess(
    policy: LatePolicy, extension: Extension, submitted_at: datetime | None, marked_late: bool | None
) -> Lateness:
    due = local(extension.due or policy.due, policy) + extension.extra_days * DAY
    deadline = f"{'extended ' if due > local(policy.due, policy) else ''}deadline of {_spelled(due)}"
    time = extension.submitted or submitted_at
    time = local(time, policy) if time else None
    if extension.days_late is not None:
        days, how = extension.days_late, "As recorded by staff"
    elif time:
        days, how = _days_late(time, due, policy), f"Submitted {_spelled(time)}, against the {deadline}"
    elif marked_late is False:
        days, how = 0, "The download carries no time, and does not flag this as late"
    else:
        flag = "flags this as late but carries no time" if marked_late else "carries no time"
        return Lateness(due, None, None, 0, f"The download {flag}, so no late penalty has been worked out.")
    if not days:
        return Lateness(due, time, 0, 0, f"{how}: on time.")
    uncapped = days * exact(policy.percent_per_day)
    percent = min(uncapped, exact(policy.max_percent))
    arithmetic = (
        f"{days} day{'s' if days > 1 else ''} late at {format_points(policy.percent_per_day)}% a day, "
        f"{'capped at' if percent < uncapped else 'which is'} {format_points(float(percent))}% "
        f"of the points {policy.percent_of}"
    )
    return Lateness(due, time, days, float(percent), f"{how}: {arithmetic}.")


def penalty(policy: LatePolicy, lateness: Lateness, earned: Fraction, possible: Fraction) -> Fraction:
    base = possible if policy.percent_of == "possible" else earned
    return min(earned, base * exact(lateness.percent) / 100)


def _days_late(time: datetime, due: datetime, policy: LatePolicy) -> int:
    """Days begun since the deadline and its grace period. A deadline of 23:59 includes 23:59:59."""
    # Both are on one clock, so Python subtracts clock readings: a day is still a day when the clocks change.
    over = time.replace(second=0, microsecond=0) - due - timedelta(minutes=policy.grace_minutes)
    return max(0, math.ceil(over / DAY))


def _spelled(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M %Z}"
