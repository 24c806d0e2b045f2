import java.sql.DriverManager;
import java.sql.SQLException;

/** Connects to a URL and prints the one value that a query gives. */
public class Ask {
    public static void main(String[] args) throws SQLException {
        try (var connection = DriverManager.getConnection(args[0]);
                var rows = connection.createStatement().executeQuery(args[1])) {
            rows.next();
            System.out.println(rows.getString(1));
        }
    }
}
