<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.propolis</groupId>
    <artifactId>propolis-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>propolis-stream-engine</artifactId>
  <name>Propolis stream engine</name>
  <description>The control plane that drives the stream TA</description>

  <dependencies>
    <dependency>
      <groupId>dev.propolis</groupId>
      <artifactId>propolis-protocol</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.propolis</groupId>
      <artifactId>propolis-storage</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.propolis</groupId>
      <artifactId>propolis-jni-tee</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.propolis</groupId>
      <artifactId>propolis-stream-query</artifactId>
    </dependency>
    <!-- Orders the build: the tests load what that module leaves in its target folder. -->
    <dependency>
      <groupId>dev.propolis</groupId>
      <artifactId>propolis-ta</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <!-- The integration tests and the benchmarks use the same stream. -->
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <includes>
                <include>**/Readings.class</include>
              </includes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
