-- Reports on a star schema. Quotients decide no order, since MySQL rounds them and DuckDB does not.

-- holiday_brands: Three dimensions, each with a filter.
SELECT p.brand, SUM(s.amount) AS revenue, SUM(s.quantity) AS units
FROM sales s
JOIN calendar d ON d.day_id = s.day_id
JOIN products p ON p.product_id = s.product_id
JOIN channels ch ON ch.channel_id = s.channel_id
WHERE d.year_number = 2024 AND d.month_number IN (11, 12) AND p.department = 'Electronics'
    AND ch.channel IN ('Web', 'App')
GROUP BY p.brand
ORDER BY revenue DESC, p.brand
LIMIT 25;

-- campaign_reach: Eight joins with selective filters.
SELECT ci.country, pr.medium, COUNT(DISTINCT s.customer_id) AS buyers, SUM(s.amount) AS revenue,
    SUM(s.discount) AS discounts
FROM sales s
JOIN calendar d ON d.day_id = s.day_id
JOIN customers c ON c.customer_id = s.customer_id
JOIN products p ON p.product_id = s.product_id
JOIN promotions pr ON pr.promotion_id = s.promotion_id
JOIN stores st ON st.store_id = s.store_id
JOIN cities ci ON ci.city_id = st.city_id
JOIN suppliers su ON su.supplier_id = s.supplier_id
JOIN channels ch ON ch.channel_id = s.channel_id
WHERE d.is_weekend = 1 AND c.loyalty_tier IN ('Silver', 'Gold') AND p.department = 'Clothing'
    AND pr.percent_off >= 20 AND ci.region = 'Europe' AND su.rating >= 3 AND ch.channel <> 'Partner'
GROUP BY ci.country, pr.medium
ORDER BY ci.country, pr.medium;

-- trade_flows: Large dimensions with no filter, and one dimension in two roles.
SELECT origin.region AS supplied_from, home.country AS sold_to, SUM(s.amount - s.cost) AS profit
FROM sales s
JOIN customers c ON c.customer_id = s.customer_id
JOIN cities home ON home.city_id = c.city_id
JOIN suppliers su ON su.supplier_id = s.supplier_id
JOIN cities origin ON origin.city_id = su.city_id
WHERE origin.country <> home.country
GROUP BY origin.region, home.country
ORDER BY supplied_from, sold_to;

-- loyalty_mix: Outer joins on keys that can be NULL, with conditional sums.
SELECT c.loyalty_tier, pr.medium, COUNT(*) AS sales, AVG(s.amount) AS average,
    SUM(CASE WHEN c.birth_year >= 1995 THEN s.amount ELSE 0 END) AS from_the_young
FROM sales s
LEFT JOIN customers c ON c.customer_id = s.customer_id
LEFT JOIN promotions pr ON pr.promotion_id = s.promotion_id
GROUP BY c.loyalty_tier, pr.medium
ORDER BY c.loyalty_tier, pr.medium;

-- category_leaders: A rank over many aggregates, of which the first few are kept.
SELECT category, place, product, revenue
FROM (
    SELECT p.category, p.product_id, p.product, SUM(s.amount) AS revenue,
        RANK() OVER (PARTITION BY p.category ORDER BY SUM(s.amount) DESC) AS place
    FROM sales s
    JOIN products p ON p.product_id = s.product_id
    GROUP BY p.category, p.product_id, p.product
) AS ranked
WHERE place <= 3
ORDER BY category, place, product_id;

-- largest_sales: The first few of millions of rows in each partition.
SELECT store_id, place, sale_id, amount
FROM (
    SELECT store_id, sale_id, amount,
        ROW_NUMBER() OVER (PARTITION BY store_id ORDER BY amount DESC, sale_id) AS place
    FROM sales
) AS ranked
WHERE place <= 3
ORDER BY store_id, place;

-- monthly_trend: A running sum, a moving average and LAG over aggregates.
SELECT d.year_number, d.month_number, SUM(s.amount) AS revenue,
    SUM(SUM(s.amount)) OVER (PARTITION BY d.year_number ORDER BY d.month_number) AS year_to_date,
    AVG(SUM(s.amount)) OVER (ORDER BY d.year_number, d.month_number ROWS 2 PRECEDING) AS smoothed,
    LAG(SUM(s.amount), 12) OVER (ORDER BY d.year_number, d.month_number) AS a_year_before
FROM sales s
JOIN calendar d ON d.day_id = s.day_id
GROUP BY d.year_number, d.month_number
ORDER BY d.year_number, d.month_number;

-- reorder_gaps: LAG over millions of orders, in many small partitions.
WITH orders AS (
    SELECT order_id, customer_id, day_id, SUM(amount) AS total
    FROM sales
    WHERE customer_id IS NOT NULL
    GROUP BY order_id, customer_id, day_id
), gaps AS (
    SELECT total, day_id - LAG(day_id) OVER (PARTITION BY customer_id ORDER BY order_id) AS days
    FROM orders
)
SELECT days DIV 30 AS months, COUNT(*) AS orders, AVG(total) AS average
FROM gaps
GROUP BY months
ORDER BY months;

-- store_milestones: A running sum over every sale, in a few large partitions.
SELECT st.store, MIN(d.full_date) AS reached_a_million
FROM (
    SELECT store_id, day_id,
        SUM(amount) OVER (PARTITION BY store_id ORDER BY sale_id ROWS UNBOUNDED PRECEDING) AS so_far
    FROM sales
) AS running
JOIN stores st ON st.store_id = running.store_id
JOIN calendar d ON d.day_id = running.day_id
WHERE running.so_far >= 1000000
GROUP BY st.store
ORDER BY reached_a_million, st.store
LIMIT 50;

-- profit_rollup: Subtotals on three levels.
SELECT ci.region, ci.country, p.department, SUM(s.amount) AS revenue,
    SUM(s.amount - s.cost) AS profit, COUNT(*) AS sales
FROM sales s
JOIN calendar d ON d.day_id = s.day_id
JOIN stores st ON st.store_id = s.store_id
JOIN cities ci ON ci.city_id = st.city_id
JOIN products p ON p.product_id = s.product_id
WHERE d.year_number >= 2023
GROUP BY ci.region, ci.country, p.department WITH ROLLUP
ORDER BY ci.region, ci.country, p.department;

-- growing_customers: A large CTE that is used three times.
WITH yearly AS (
    SELECT s.customer_id, d.year_number, SUM(s.amount) AS spent
    FROM sales s
    JOIN calendar d ON d.day_id = s.day_id
    GROUP BY s.customer_id, d.year_number
)
SELECT c.customer_id, c.customer, c.email, y1.spent AS in_2022, y2.spent AS in_2023,
    y3.spent AS in_2024
FROM customers c
JOIN yearly y1 ON y1.customer_id = c.customer_id AND y1.year_number = 2022
JOIN yearly y2 ON y2.customer_id = c.customer_id AND y2.year_number = 2023
JOIN yearly y3 ON y3.customer_id = c.customer_id AND y3.year_number = 2024
WHERE y2.spent > y1.spent AND y3.spent > y2.spent
ORDER BY y3.spent - y1.spent DESC, c.customer_id
LIMIT 50;

-- star_sellers: A CTE that is compared with its own aggregate, by a correlated subquery.
WITH takings AS (
    SELECT e.employee_id, e.employee, e.store_id, SUM(s.amount) AS revenue
    FROM sales s
    JOIN employees e ON e.employee_id = s.employee_id
    JOIN calendar d ON d.day_id = s.day_id
    WHERE d.year_number = 2024 AND e.job <> 'Manager'
    GROUP BY e.employee_id, e.employee, e.store_id
)
SELECT st.store, t.employee, t.revenue
FROM takings t
JOIN stores st ON st.store_id = t.store_id
WHERE t.revenue > (SELECT 1.2 * AVG(o.revenue) FROM takings o WHERE o.store_id = t.store_id)
ORDER BY t.revenue DESC, t.employee_id
LIMIT 50;

-- net_revenue: UNION ALL of two fact tables, beneath the joins and their filter.
SELECT p.category, d.quarter_number, SUM(m.sold) AS sold, SUM(m.refunded) AS refunded,
    SUM(m.sold - m.refunded) AS net
FROM (
    SELECT day_id, product_id, amount AS sold, 0 AS refunded FROM sales
    UNION ALL
    SELECT day_id, product_id, 0, amount FROM refunds
) AS m
JOIN calendar d ON d.day_id = m.day_id
JOIN products p ON p.product_id = m.product_id
WHERE d.year_number = 2023
GROUP BY p.category, d.quarter_number
ORDER BY p.category, d.quarter_number;

-- lapsed_customers: Correlated EXISTS and NOT EXISTS on the fact table.
SELECT ci.country, c.segment, COUNT(*) AS customers
FROM customers c
JOIN cities ci ON ci.city_id = c.city_id
WHERE EXISTS (
    SELECT 1 FROM sales s JOIN calendar d ON d.day_id = s.day_id
    WHERE s.customer_id = c.customer_id AND d.year_number = 2023
) AND NOT EXISTS (
    SELECT 1 FROM sales s JOIN calendar d ON d.day_id = s.day_id
    WHERE s.customer_id = c.customer_id AND d.year_number = 2024
)
GROUP BY ci.country, c.segment
ORDER BY ci.country, c.segment;

-- product_sheet: Correlated aggregates in the select list.
SELECT p.product_id, p.product,
    (SELECT SUM(s.amount) FROM sales s WHERE s.product_id = p.product_id) AS revenue,
    (SELECT COUNT(*) FROM refunds r WHERE r.product_id = p.product_id AND r.reason = 'Damaged')
        AS damaged
FROM products p
WHERE p.category = 'Cameras' AND p.list_price > 200
ORDER BY damaged DESC, revenue DESC, p.product_id
LIMIT 50;

-- bought_together: The fact table joined to itself.
SELECT pb.category, COUNT(DISTINCT a.order_id) AS orders, SUM(b.amount) AS revenue
FROM sales a
JOIN products pa ON pa.product_id = a.product_id
JOIN sales b ON b.order_id = a.order_id AND b.sale_id <> a.sale_id
JOIN products pb ON pb.product_id = b.product_id
WHERE pa.category = 'Phones'
GROUP BY pb.category
ORDER BY orders DESC, pb.category;
