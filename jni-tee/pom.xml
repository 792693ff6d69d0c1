<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.propolis</groupId>
    <artifactId>propolis-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>propolis-jni-tee</artifactId>
  <name>Propolis TEE bridge</name>
  <description>Java API and JNI over the GlobalPlatform TEE client API</description>

  <properties>
    <!-- Where Debian's arm64 OP-TEE packages are unpacked. Empty builds for the host alone. -->
    <optee.sdk/>
    <!-- For a board; see docs/operating/board.md. -->
    <optee.dev-kit/>
    <optee.cross-compile>aarch64-linux-gnu-</optee.cross-compile>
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
            <argument>OPTEE_SDK=${optee.sdk}</argument>
            <argument>JDK=${java.home}</argument>
          </arguments>
          <environmentVariables>
            <CROSS_COMPILE>${optee.cross-compile}</CROSS_COMPILE>
            <OPTEE_DEV_KIT>${optee.dev-kit}</OPTEE_DEV_KIT>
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
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>-Xcheck:jni --enable-native-access=ALL-UNNAMED</argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>native-lint</id>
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
