import java.sql.*;
import java.util.*;

/** Prints what the driver learns from each PORT/DATABASE that it is given. */
public class Report {
    /** These name the database, or are estimates. */
    static final Set<String> UNSTABLE = Set.of("TABLE_CAT", "CARDINALITY", "PAGES");

    public static void main(String[] args) throws SQLException {
        for (String database : args) {
            try (Connection c = DriverManager.getConnection("jdbc:postgresql://127.0.0.1:" + database, "postgres", "")) {
                metadata(c.getMetaData());
                statements(c);
                System.out.println("end of report");
            }
        }
    }

    static void metadata(DatabaseMetaData m) throws SQLException {
        print(m.getSchemas(null, "Sales"));
        for (String schema : List.of("public", "Sales")) {
            print(m.getTables(null, schema, "%", null));
            print(m.getColumns(null, schema, "%", "%"));
            print(m.getTablePrivileges(null, schema, "%"));
            print(m.getFunctions(null, schema, "%"));
            print(m.getProcedures(null, schema, "%"));
        }
        print(m.getPrimaryKeys(null, "Sales", "Order"));
        print(m.getBestRowIdentifier(null, "Sales", "Order", 0, false));
        print(m.getColumnPrivileges(null, "public", "tag_1", "%"));
        print(m.getIndexInfo(null, "public", "tag_2", false, true));
        print(m.getImportedKeys(null, "public", "tag_2"));
        System.out.println(m.getMaxColumnsInIndex() + " " + m.getSQLKeywords().contains("vacuum"));
    }

    static void statements(Connection c) throws SQLException {
        PreparedStatement orders = c.prepareStatement("SELECT * FROM \"Sales\".\"Order\" WHERE id = ANY (?) ORDER BY id");
        orders.setArray(1, c.createArrayOf("int4", new Integer[] {1, 2}));
        ResultSetMetaData m = orders.getMetaData();
        for (int i = 1; i <= m.getColumnCount(); i++) {
            System.out.println(List.of(m.getColumnTypeName(i), m.getPrecision(i), m.isNullable(i), m.isAutoIncrement(i)));
        }
        for (int round = 0; round < 7; round++) print(orders.executeQuery()); // results turn binary after five
        c.createStatement().execute("ALTER TABLE \"Sales\".\"Order\" ADD COLUMN late int");
        print(orders.executeQuery());

        c.setAutoCommit(false);
        PreparedStatement insert = c.prepareStatement("INSERT INTO tag_3 VALUES (?, 9)", Statement.RETURN_GENERATED_KEYS);
        for (long uid = 6; uid <= 60; uid += 6) {
            insert.setLong(1, uid);
            insert.addBatch();
        }
        System.out.println(Arrays.toString(insert.executeBatch()));
        print(insert.getGeneratedKeys());
        Statement paged = c.createStatement();
        paged.setFetchSize(3);
        print(paged.executeQuery("SELECT uid FROM audience JOIN tag_3 USING (uid) WHERE tag3 = 9 ORDER BY uid"));
        c.rollback();
    }

    static void print(ResultSet rows) throws SQLException {
        ResultSetMetaData m = rows.getMetaData();
        while (rows.next()) {
            StringJoiner line = new StringJoiner("|");
            for (int i = 1; i <= m.getColumnCount(); i++) {
                if (UNSTABLE.contains(m.getColumnLabel(i).toUpperCase())) continue;
                line.add(rows.getObject(i) instanceof byte[] bytes ? Arrays.toString(bytes) : String.valueOf(rows.getObject(i)));
            }
            System.out.println(line);
        }
    }
}
