from datetime import date
from pathlib import Path

import iskra
from iskra.testing import assert_rows

MODEL = Path(__file__).parent.parent / "models/daily_revenue.sql"
DAY = date(2024, 3, 2)


def test_a_second_run_replaces_the_day(iskra_context: iskra.Context) -> None:
    iskra_context.sql(f"SET run_date = {DAY}")
    for cents in 250, 300:
        iskra_context.add_table("raw.orders", [{"shop": "north", "cents": cents, "status": "paid", "day": DAY}])
        iskra_context.run(MODEL)
    assert_rows(iskra_context.sql("TABLE mart.daily_revenue"), [{"shop": "north", "revenue": 300, "day": DAY}])
