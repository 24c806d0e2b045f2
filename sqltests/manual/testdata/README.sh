printf 'uid,interest\n1,golf\n1,chess\n2,golf\n' >interests.csv
