<?xml version="1.0" encoding="UTF-8"?>
<!-- The entry script sets these variables. A hivemq.xml in the mounted folder replaces this file. -->
<hivemq>
  <listeners>
    <tls-tcp-listener>
      <name>tls</name>
      <port>${PROPOLIS_PORT}</port>
      <bind-address>${PROPOLIS_ADDRESS}</bind-address>
      <tls>
        <keystore>
          <path>${PROPOLIS_KEYSTORE}</path>
          <password>${PROPOLIS_KEYSTORE_PASSWORD}</password>
          <private-key-password>${PROPOLIS_KEYSTORE_PASSWORD}</private-key-password>
        </keystore>
      </tls>
    </tls-tcp-listener>
  </listeners>
  <mqtt>
    <packets>
      <max-packet-size>1048576</max-packet-size>
    </packets>
    <!-- Beyond this, HiveMQ discards messages that it has acknowledged. Its default is 1000. -->
    <queued-messages>
      <max-queue-size>100000</max-queue-size>
    </queued-messages>
  </mqtt>
  <anonymous-usage-statistics>
    <enabled>false</enabled>
  </anonymous-usage-statistics>
</hivemq>
