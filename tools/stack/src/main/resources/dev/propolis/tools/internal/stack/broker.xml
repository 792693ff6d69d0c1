<?xml version="1.0" encoding="UTF-8"?>
<hivemq>
  <listeners>
    <tls-tcp-listener>
      <port>%1$d</port>
      <bind-address>%2$s</bind-address>
      <tls>
        <keystore>
          <path>conf/broker.jks</path>
          <password>%3$s</password>
          <private-key-password>%3$s</private-key-password>
        </keystore>
        <handshake-timeout>30000</handshake-timeout>
      </tls>
    </tls-tcp-listener>
%4$s  </listeners>
  <mqtt>
    <!-- Beyond this, HiveMQ discards messages that it has acknowledged. Its default is 1000. -->
    <queued-messages>
      <max-queue-size>100000</max-queue-size>
    </queued-messages>
  </mqtt>
  <restrictions>
    <no-connect-idle-timeout>30000</no-connect-idle-timeout>
  </restrictions>
  <anonymous-usage-statistics>
    <enabled>false</enabled>
  </anonymous-usage-statistics>
</hivemq>
