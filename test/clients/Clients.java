import java.io.ByteArrayInputStream;
import java.io.FileInputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import org.apache.hc.client5.http.classic.methods.HttpGet;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.apache.hc.client5.http.impl.io.PoolingHttpClientConnectionManagerBuilder;
import org.apache.hc.client5.http.ssl.DefaultClientTlsStrategy;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.ssl.SSLContexts;

/**
 * Takes a CA's file and URLs, and prints a line for each request: the URL, the request's name, the status and
 * the body. Both clients keep their defaults, with which they offer an upgrade on plain HTTP: Java's to h2c, and
 * Apache's to TLS.
 */
public class Clients {
  static final byte[] BODY = new byte[2_000_000];

  public static void main(String[] args) throws Exception {
    var trusted = KeyStore.getInstance(KeyStore.getDefaultType());
    trusted.load(null, null);
    var ca = CertificateFactory.getInstance("X.509").generateCertificate(new FileInputStream(args[0]));
    trusted.setCertificateEntry("ca", ca);
    var tls = SSLContexts.custom().loadTrustMaterial(trusted, null).build();
    for (int index = 1; index < args.length; index++) {
      withJava(args[index], tls);
      withApache(args[index], tls);
    }
  }

  static void withJava(String url, SSLContext tls) throws Exception {
    var echo = HttpRequest.newBuilder(URI.create(url + "/echo"));
    var stream = BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(BODY));
    sendByJava(url, "java get", tls, echo.copy().build());
    sendByJava(url, "java post", tls, echo.copy().POST(BodyPublishers.ofByteArray(BODY)).build());
    sendByJava(url, "java stream", tls, echo.copy().expectContinue(true).PUT(stream).build());
  }

  /** A new client for each request, because only a connection's first offers the upgrade. */
  static void sendByJava(String url, String name, SSLContext tls, HttpRequest request) throws Exception {
    try (var client = HttpClient.newBuilder().sslContext(tls).build()) {
      var response = client.send(request, BodyHandlers.ofString());
      print(url, name, response.statusCode(), response.body());
    }
  }

  static void withApache(String url, SSLContext tls) throws Exception {
    var post = new HttpPost(url + "/echo");
    post.setEntity(new ByteArrayEntity(BODY, null, true));
    sendByApache(url, "apache get", tls, new HttpGet(url + "/echo"));
    sendByApache(url, "apache post", tls, post);
  }

  static void sendByApache(String url, String name, SSLContext tls, ClassicHttpRequest request) throws Exception {
    var pool = PoolingHttpClientConnectionManagerBuilder.create().setTlsSocketStrategy(new DefaultClientTlsStrategy(tls));
    try (var client = HttpClients.custom().setConnectionManager(pool.build()).build()) {
      client.execute(request, response -> {
        print(url, name, response.getCode(), EntityUtils.toString(response.getEntity()));
        return null;
      });
    }
  }

  static void print(String url, String name, int status, String body) {
    System.out.println(String.join("\t", url, name, String.valueOf(status), body));
  }
}
