<?xml version="1.0" encoding="UTF-8"?>
<!-- Copy to conf/config.xml, fill in, and let only the broker's user read it. -->
<propolis version="1">
  <authorization-server>
    <url>https://as.example.org:8443</url>
    <!-- Relative to conf/. Without it, the JVM's trust store decides. -->
    <ca-file>ca.pem</ca-file>
    <!-- From GET /admin/v1/root. -->
    <root-key></root-key>
  </authorization-server>
  <!-- From POST /admin/v1/brokers. -->
  <broker>
    <audience>ward-3</audience>
    <secret></secret>
    <token-key></token-key>
  </broker>
  <!-- Leave out on a broker without sealed topics. -->
  <tee>
    <back-end>optee</back-end>
  </tee>
</propolis>
