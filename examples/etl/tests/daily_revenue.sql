CREATE SCHEMA raw;
CREATE TABLE raw.orders (shop STRING, cents INT, status STRING, day DATE)
USING csv OPTIONS (path '../fixtures/orders.csv', header true);

--IMPORT ../models/daily_revenue.sql

SELECT * FROM mart.daily_revenue;
