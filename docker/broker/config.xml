<?xml version="1.0" encoding="UTF-8"?>
<!-- The entry script adds the listener. A conf/config.xml in the mounted folder replaces this file. -->
<hivemq>
  <listeners>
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
