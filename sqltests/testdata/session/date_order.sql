-- The order YMD, which initdb chooses in such locales as Chinese, Japanese and Swedish.
SET datestyle = iso, ymd;
SHOW datestyle;
--> DateStyle text
--> ISO, YMD
SELECT '01/02/03'::timestamp;
--> timestamp timestamp
--> 2001-02-03 00:00:00
SELECT '99-01-08'::timestamp;
--> timestamp timestamp
--> 1999-01-08 00:00:00
SELECT '1/8/1999'::timestamp;
--> ERROR 22008: date/time field value out of range: "1/8/1999"
SELECT '08-Jan-1999'::timestamp;
--> timestamp timestamp
--> 1999-01-08 00:00:00
SELECT '8 January 1999'::timestamp;
--> timestamp timestamp
--> 1999-01-08 00:00:00
SELECT 'January 8, 1999'::timestamp;
--> timestamp timestamp
--> 1999-01-08 00:00:00
SELECT 'Jan-08-1999'::timestamp;
--> timestamp timestamp
--> 1999-01-08 00:00:00
SELECT 'Jan 08 99'::timestamp;
--> ERROR 22008: date/time field value out of range: "Jan 08 99"
SELECT '99-Jan-08'::timestamp;
--> timestamp timestamp
--> 1999-01-08 00:00:00
SELECT '08-Jan-99'::timestamp;
--> ERROR 22008: date/time field value out of range: "08-Jan-99"
SELECT '08 Jan 09'::timestamp;
--> timestamp timestamp
--> 2008-01-09 00:00:00
SELECT 'Jan 8 9'::timestamp;
--> timestamp timestamp
--> 2008-01-09 00:00:00
SELECT '1999-Jan-08'::timestamp;
--> timestamp timestamp
--> 1999-01-08 00:00:00
SELECT '990108'::timestamp;
--> timestamp timestamp
--> 1999-01-08 00:00:00
SELECT '99.008'::timestamp;
--> timestamp timestamp
--> 1999-01-08 00:00:00
SELECT '99 008'::timestamp;
--> timestamp timestamp
--> 1999-01-08 00:00:00
SELECT '1999.008'::timestamp;
--> timestamp timestamp
--> 1999-01-08 00:00:00
SELECT '1 2 3'::timestamp;
--> timestamp timestamp
--> 2001-02-03 00:00:00
SELECT '1 2 2003'::timestamp;
--> ERROR 22008: date/time field value out of range: "1 2 2003"
SELECT '01.02.03 10:00 PM'::timestamp;
--> timestamp timestamp
--> 2001-02-03 22:00:00
SELECT 'Fri Jan 8 10:00 1999'::timestamp;
--> timestamp timestamp
--> 1999-01-08 10:00:00
SELECT '8 Jan 99 BC'::timestamp;
--> ERROR 22008: date/time field value out of range: "8 Jan 99 BC"
SELECT '08 Jan 008'::timestamp;
--> timestamp timestamp
--> 0008-01-08 00:00:00
SELECT '1999 Jan 008'::timestamp;
--> timestamp timestamp
--> 1999-01-08 00:00:00
SET datestyle = iso;
SELECT '01/02/03'::date;
--> date date
--> 2001-02-03
