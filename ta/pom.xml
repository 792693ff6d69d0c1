<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.propolis</groupId>
    <artifactId>propolis-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>propolis-ta</artifactId>
  <packaging>pom</packaging>
  <name>Propolis trusted applications</name>
  <description>The trusted applications and the TEE simulator</description>

  <properties>
    <!-- Where Debian's arm64 OP-TEE packages are unpacked. Empty builds for the host alone. -->
    <optee.sdk/>
    <!-- For a board; see docs/operating/board.md. -->
    <optee.dev-kit/>
    <optee.sign-key/>
    <optee.signatures/>
    <optee.development>false</optee.development>
    <optee.cross-compile>aarch64-linux-gnu-</optee.cross-compile>
    <skipTests>false</skipTests>
  </properties>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <configuration>
          <executable>make</executable>
          <arguments>
            <argument>--silent</argument>
            <argument>--jobs=4</argument>
            <!-- So that one build gives every TA's digest for signing offline. -->
            <argument>--keep-going</argument>
            <argument>OPTEE_SDK=${optee.sdk}</argument>
          </arguments>
          <environmentVariables>
            <CROSS_COMPILE>${optee.cross-compile}</CROSS_COMPILE>
            <OPTEE_DEV_KIT>${optee.dev-kit}</OPTEE_DEV_KIT>
            <OPTEE_SIGN_KEY>${optee.sign-key}</OPTEE_SIGN_KEY>
            <OPTEE_SIGNATURES>${optee.signatures}</OPTEE_SIGNATURES>
            <OPTEE_DEVELOPMENT>${optee.development}</OPTEE_DEVELOPMENT>
            <OPTEE_START_DIR>${user.dir}</OPTEE_START_DIR>
          </environmentVariables>
        </configuration>
        <executions>
          <execution>
            <id>native-dist</id>
            <phase>compile</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <arguments combine.children="append">
                <argument>dist</argument>
              </arguments>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>native-checks</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <id>native-test-tas</id>
                <phase>test-compile</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <arguments combine.children="append">
                    <argument>test-tas</argument>
                  </arguments>
                </configuration>
              </execution>
              <execution>
                <id>native-unit-tests</id>
                <phase>test</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <skip>${skipTests}</skip>
                  <arguments combine.children="append">
                    <argument>check</argument>
                  </arguments>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <!-- scripts/test turns this off, and runs the same target beside the build. -->
    <profile>
      <id>ta-lint</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <id>native-lint</id>
                <phase>verify</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <arguments combine.children="append">
                    <argument>lint</argument>
                  </arguments>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
