version: 1
language: python
message: |-
  Renew monthly plans on the day of sign-up

  Periods of 30 days drift through the month. The terms for sign-ups from January 2031 promise a fixed day.
base:
  plans/renewals.py: |
    from datetime import timedelta


    def renewal_date(started, periods_paid):
        """The date on which the next payment is due."""
        return started + timedelta(days=30 * periods_paid)
  plans/reminders.py: |
    from datetime import timedelta

    from plans.renewals import renewal_date


    def needs_reminder(started, periods_paid, today):
        return renewal_date(started, periods_paid) - today == timedelta(days=3)
change:
  plans/months.py: |
    from calendar import monthrange


    def add_months(day, months):
        """The same day some months later, or that month's last day if it is shorter."""
        year, index = divmod(day.year * 12 + day.month - 1 + months, 12)
        month = index + 1
        return day.replace(year=year, month=month, day=min(day.day, monthrange(year, month)[1]))
  plans/renewals.py: |
    from datetime import date, timedelta

    from plans.months import add_months

    # Earlier subscribers agreed to periods of 30 days and keep them.
    CALENDAR_MONTHS_SINCE = date(2031, 1, 1)


    def renewal_date(started, periods_paid):
        """The date on which the next payment is due."""
        if started < CALENDAR_MONTHS_SINCE:
            return started + timedelta(days=30 * periods_paid)
        return add_months(started, periods_paid)
  tests/test_renewals.py: |
    import unittest
    from datetime import date

    from plans.reminders import needs_reminder
    from plans.renewals import renewal_date


    class RenewalTest(unittest.TestCase):
        def test_a_short_month_does_not_move_later_renewals(self):
            due = [renewal_date(date(2031, 1, 31), paid).isoformat() for paid in (1, 2, 11, 12, 13)]
            self.assertEqual(due, ["2031-02-28", "2031-03-31", "2031-12-31", "2032-01-31", "2032-02-29"])

        def test_earlier_subscribers_keep_their_periods(self):
            self.assertEqual(renewal_date(date(2030, 12, 31), 1), date(2031, 1, 30))
            self.assertEqual(renewal_date(date(2031, 1, 1), 1), date(2031, 2, 1))

        def test_the_reminder_follows_the_renewal(self):
            self.assertTrue(needs_reminder(date(2031, 1, 31), 1, date(2031, 2, 25)))
defects: []
