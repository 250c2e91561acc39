import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.HexFormat;
import java.util.Map;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.sasl.AuthorizeCallback;
import javax.security.sasl.Sasl;
import javax.security.sasl.SaslServer;

/**
 * The JDK's DIGEST-MD5 server, on standard input and output with one line of hex a message.
 * For each argument, a protection level, it authenticates a client and echoes until an empty line.
 */
public class EchoServer {
  public static void main(String[] levels) throws Exception {
    var in = new BufferedReader(new InputStreamReader(System.in));
    var hex = HexFormat.of();
    for (String level : levels) {
      SaslServer server =
          Sasl.createSaslServer("DIGEST-MD5", "", "default", Map.of(Sasl.QOP, level), EchoServer::answer);
      System.out.println(hex.formatHex(server.evaluateResponse(new byte[0])));
      System.out.println(hex.formatHex(server.evaluateResponse(hex.parseHex(in.readLine()))));
      for (String line = in.readLine(); !line.isEmpty(); line = in.readLine()) {
        byte[] wrapped = hex.parseHex(line);
        byte[] message = server.unwrap(wrapped, 0, wrapped.length);
        System.out.println(hex.formatHex(server.wrap(message, 0, message.length)));
      }
    }
  }

  static void answer(Callback[] callbacks) {
    for (Callback callback : callbacks) {
      if (callback instanceof PasswordCallback password) password.setPassword("wonder".toCharArray());
      if (callback instanceof AuthorizeCallback authorize) authorize.setAuthorized(true);
    }
  }
}
