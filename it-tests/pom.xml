<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.propolis</groupId>
    <artifactId>propolis-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>propolis-it-tests</artifactId>
  <name>Propolis integration tests</name>
  <description>Black-box tests of the packaged artifacts</description>

  <dependencies>
    <dependency>
      <groupId>dev.propolis</groupId>
      <artifactId>propolis-protocol</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.propolis</groupId>
      <artifactId>propolis-jni-tee</artifactId>
      <scope>test</scope>
    </dependency>
    <!-- Orders the build: the tests load what that module leaves in its target folder. -->
    <dependency>
      <groupId>dev.propolis</groupId>
      <artifactId>propolis-ta</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-launcher</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-suite</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.propolis</groupId>
      <artifactId>propolis-client-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.propolis</groupId>
      <artifactId>propolis-proxy</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.propolis</groupId>
      <artifactId>propolis-stream-engine</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.propolis</groupId>
      <artifactId>propolis-stream-engine</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <!-- Orders the build: the tests run the command through the launcher. -->
    <dependency>
      <groupId>dev.propolis</groupId>
      <artifactId>propolis-cli</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>com.hivemq</groupId>
      <artifactId>hivemq-extension-sdk</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcpkix-jdk18on</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
    </dependency>
    <dependency>
      <groupId>com.github.siom79.japicmp</groupId>
      <artifactId>japicmp</artifactId>
      <version>0.27.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>${archunit.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.duckdb</groupId>
      <artifactId>duckdb_jdbc</artifactId>
      <version>${duckdb.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
      <version>${kafka.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <version>${slf4j.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <version>${slf4j.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <!-- The benchmarks use the support package. -->
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <!-- Much of each test is spent waiting for a token to end, or for a single busy thread. -->
          <forkCount>3</forkCount>
          <!-- Goes by .surefire-order, which scripts/lib/order.sh writes. -->
          <runOrder>balanced</runOrder>
          <runOrderStatisticsFileChecksum>order</runOrderStatisticsFileChecksum>
          <!-- Not in memory: each broker's RocksDB reserves files of about a fifteenth of the machine's. -->
          <argLine>${test.jvm} -Djava.io.tmpdir="${test.disk}" --enable-native-access=ALL-UNNAMED</argLine>
          <!-- As the launcher sets it, since Java encodes file names by the locale alone. -->
          <environmentVariables>
            <LC_ALL>C.UTF-8</LC_ALL>
          </environmentVariables>
          <properties>
            <configurationParameters>
              junit.jupiter.testmethod.order.default=org.junit.jupiter.api.MethodOrderer$Random
              junit.jupiter.execution.order.random.seed=${test.seed}
            </configurationParameters>
          </properties>
          <systemPropertyVariables>
            <propolis.root>${project.basedir}/..</propolis.root>
            <propolis.release>${release.folder}</propolis.release>
            <propolis.run>${maven.build.timestamp}</propolis.run>
            <!-- For servers that run for only a minute. The tests of the release and of the images
                 start theirs with verified bytecode and Guice's generated classes, as users do. -->
            <propolis.stack-java-options>${test.jvm} -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote -Dguice_bytecode_gen_option=DISABLED</propolis.stack-java-options>
            <propolis.maven-repository>${settings.localRepository}</propolis.maven-repository>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>release</id>
      <properties>
        <release.folder>${project.basedir}/../release/target/propolis-${project.version}</release.folder>
      </properties>
      <dependencies>
        <!-- Orders the build: the tests install what that module leaves in its target folder. -->
        <dependency>
          <groupId>dev.propolis</groupId>
          <artifactId>propolis-release</artifactId>
          <version>${project.version}</version>
          <type>pom</type>
          <scope>test</scope>
          <exclusions>
            <exclusion>
              <groupId>*</groupId>
              <artifactId>*</artifactId>
            </exclusion>
          </exclusions>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
