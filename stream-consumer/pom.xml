<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.propolis</groupId>
    <artifactId>propolis-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>propolis-stream-consumer</artifactId>
  <name>Propolis stream consumer</name>
  <description>Gives a client a query's verified results</description>

  <dependencies>
    <!-- An application has these classes, and the protocol's, in propolis-client. -->
    <dependency>
      <groupId>dev.propolis</groupId>
      <artifactId>propolis-client-core</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.propolis</groupId>
      <artifactId>propolis-stream-query</artifactId>
      <exclusions>
        <exclusion>
          <groupId>dev.propolis</groupId>
          <artifactId>propolis-protocol</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>
</project>
