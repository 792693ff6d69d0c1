<?xml version="1.0" encoding="UTF-8"?>
<propolis version="1">
  <authorization-server>
    <url>%s</url>
    <issuer>%s</issuer>
    <ca-file>ca.pem</ca-file>
    <root-key>%s</root-key>
  </authorization-server>
  <broker>
    <audience>%s</audience>
    <secret>%s</secret>
    <token-key>%s</token-key>
  </broker>
%s  <tee>
    <back-end>%s</back-end>
    <!-- Lets the simulator hold more than one query. OP-TEE ignores it. -->
    <simulator-heap-mib>2</simulator-heap-mib>
  </tee>
</propolis>
