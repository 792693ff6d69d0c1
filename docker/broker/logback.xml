<configuration>
  <appender name="LOG" class="ch.qos.logback.core.ConsoleAppender">
    <target>System.err</target>
    <encoder>
      <pattern>%d{ISO8601} %-5level %msg%n%ex</pattern>
    </encoder>
  </appender>
  <appender name="AUDIT" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%msg%n</pattern>
    </encoder>
  </appender>
  <logger name="dev.propolis.audit" level="INFO" additivity="false">
    <appender-ref ref="AUDIT"/>
  </logger>
  <!-- It names each of its several hundred folders at every start. -->
  <logger name="jetbrains.exodus" level="WARN"/>
  <root level="INFO">
    <appender-ref ref="LOG"/>
  </root>
</configuration>
