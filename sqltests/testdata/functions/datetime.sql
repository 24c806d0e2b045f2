-- Dates and times around the changes of summer time, and at the ends of the calendar.
SET TimeZone = 'America/New_York';
SELECT t + interval '1 day' AS day, t + interval '24 hours' AS hours FROM (VALUES (timestamptz '2024-03-09 12:00'), ('2024-11-02 12:00')) v(t);
--> day timestamptz | hours timestamptz
--> 2024-03-10 12:00:00-04 | 2024-03-10 13:00:00-04
--> 2024-11-03 12:00:00-05 | 2024-11-03 11:00:00-05
SELECT timestamptz '2024-03-10 02:30' AS skipped, timestamptz '2024-11-03 01:30' AS repeated;
--> skipped timestamptz | repeated timestamptz
--> 2024-03-10 03:30:00-04 | 2024-11-03 01:30:00-05
SELECT date_trunc('day', timestamptz '2024-11-03 23:00'), date_trunc('hour', timestamptz '2024-11-03 01:30-04');
--> date_trunc timestamptz | date_trunc timestamptz
--> 2024-11-03 00:00:00-04 | 2024-11-03 01:00:00-04
SELECT generate_series(timestamptz '2024-03-09 02:30', '2024-03-11 03:30', '1 day');
--> generate_series timestamptz
--> 2024-03-09 02:30:00-05
--> 2024-03-10 03:30:00-04
--> 2024-03-11 03:30:00-04
SELECT timestamptz '2024-07-01 12:00+00' AT TIME ZONE 'Asia/Kathmandu' AS named, timestamp '2024-07-01 12:00' AT TIME ZONE '+02' AS posix;
--> named timestamp | posix timestamptz
--> 2024-07-01 17:45:00 | 2024-07-01 10:00:00-04
SELECT timestamptz '1880-01-01 12:00+00' AS local_mean_time;
--> local_mean_time timestamptz
--> 1880-01-01 07:03:58-04:56:02
SELECT to_char(timestamptz '2024-07-01 12:00+00', 'YYYY-MM-DD HH24:MI TZ OF'), to_json(timestamptz '2024-07-01 12:00+00');
--> to_char text | to_json json
--> 2024-07-01 08:00 EDT -04 | "\"2024-07-01T08:00:00-04:00\""
RESET TimeZone;

SELECT date '2024-01-31' + interval '1 month' AS clamped, age(date '2024-03-01', date '2023-01-31');
--> clamped timestamp | age interval
--> 2024-02-29 00:00:00 | 1 year 1 mon 1 day
SELECT date '0001-01-01' - 1 AS bc, extract(year FROM date '0001-12-31 BC') AS year, extract(century FROM date '2000-12-31') AS century;
--> bc date | year numeric | century numeric
--> 0001-12-31 BC | -1 | 20
SELECT extract(isoyear FROM date '2021-01-03') AS isoyear, extract(week FROM date '2021-01-03') AS week;
--> isoyear numeric | week numeric
--> 2020 | 53
SELECT extract(epoch FROM timestamp 'infinity') AS epoch, extract(month FROM timestamp 'infinity') AS month;
--> epoch numeric | month numeric
--> Infinity | NULL
SELECT justify_interval('1 mon -1 hour'), interval '1 month' / 7 AS seventh, date_bin('15 min', timestamp '1999-12-31 23:59', '2024-01-01');
--> justify_interval interval | seventh interval | date_bin timestamp
--> 29 days 23:00:00 | 4 days 06:51:25.6896 | 1999-12-31 23:45:00
SELECT sum(i), avg(i), max(i) FROM (VALUES (interval '1 month'), ('29 days'), ('1 hour')) v(i);
--> sum interval | avg interval | max interval
--> 1 mon 29 days 01:00:00 | 19 days 16:20:00 | 1 mon
SELECT (date '2024-01-01', date '2024-01-05') OVERLAPS (date '2024-01-05', date '2024-01-09');
--> overlaps bool
--> f

SELECT date 'infinity' - date '2024-01-01';
--> ERROR 22008: cannot subtract infinite dates
SELECT timestamp '294276-12-31' + interval '1 day';
--> ERROR 22008: timestamp out of range
SELECT extract(hour FROM date '2024-01-01');
--> ERROR 0A000: unit "hour" not supported for type date
SELECT date_trunc('fortnight', now());
--> ERROR 22023: unit "fortnight" not recognized for type timestamp with time zone
SELECT now() AT TIME ZONE 'Nowhere/Else';
--> ERROR 22023: time zone "Nowhere/Else" not recognized

-- Arguments by name.
SELECT make_interval(days => 7) AS week, make_interval(1, secs => 1.5, hours => 2) AS mixed, make_date(day => 3, year => 2024, month => 2);
--> week interval | mixed interval | make_date date
--> 7 days | 1 year 02:00:01.5 | 2024-02-03
SELECT make_interval(days => 1, days => 2);
--> ERROR 42601: argument name "days" used more than once
SELECT make_interval(days => 1, 2);
--> ERROR 42601: positional argument cannot follow named argument
SELECT make_interval(1, years => 2);
--> ERROR 42883: function make_interval(integer, years => integer) does not exist
SELECT make_interval(fortnights => 1);
--> ERROR 42883: function make_interval(fortnights => integer) does not exist
SELECT make_date(year => 2024, day => 3);
--> ERROR 42883: function make_date(year => integer, day => integer) does not exist

-- Templates.
SELECT to_char(date '2024-02-01', 'FMDay, FMDDth FMMonth YYYY "Q"Q IYYY-IW'), to_char(interval '30:05:00', 'HH24:MI');
--> to_char text | to_char text
--> Thursday, 1st February 2024 Q1 2024-05 | 30:05
SELECT to_char(1234567.891, 'FM$9,999,990.00') AS money, to_char(-0.5, '990.0PR') AS brackets, to_char(12345, '999') AS overflow;
--> money text | brackets text | overflow text
--> $1,234,567.89 | "  <0.5>" | " ###"
SELECT to_date('2024-W09-4', 'IYYY-"W"IW-ID'), to_timestamp('1/2/24 3:04pm -05', 'DD/MM/YY HH:MIam TZH'), to_number('<1,234.5>', '9,999.9PR');
--> to_date date | to_timestamp timestamptz | to_number numeric
--> 2024-02-29 | 2024-02-01 20:04:00+00 | -1234.5
SELECT to_date('2023-02-29', 'YYYY-MM-DD');
--> ERROR 22008: date/time field value out of range: "2023-02-29"
SELECT to_date('2023-xx-01', 'YYYY-MM-DD');
--> ERROR 22007: invalid value "xx" for "MM"
SELECT to_date('2023 10', 'YYYY IW');
--> ERROR 22007: invalid combination of date conventions
SELECT to_timestamp('13', 'HH');
--> ERROR 22007: hour "13" is invalid for the 12-hour clock
SELECT to_char(interval '1 day', 'Day');
--> ERROR 22007: invalid format specification for an interval value
SELECT to_char(1, '9.9.9');
--> ERROR 42601: multiple decimal points
SELECT to_number('abc', '999');
--> ERROR 22P02: invalid input syntax for type numeric: " "
