-- Rebuilds one day of revenue by shop. It needs ${run_date}.
CREATE SCHEMA IF NOT EXISTS mart;
CREATE TABLE IF NOT EXISTS mart.daily_revenue (shop STRING, revenue BIGINT, day DATE) USING parquet PARTITIONED BY (day);

INSERT OVERWRITE mart.daily_revenue PARTITION (day = '${run_date}')
SELECT shop, sum(cents) FROM raw.orders WHERE day = '${run_date}' AND status <> 'cancelled' GROUP BY shop;
