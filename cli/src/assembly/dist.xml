<?xml version="1.0" encoding="UTF-8"?>
<!-- What the launcher runs: target/dist. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>dist</id>
  <formats>
    <format>dir</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
    </dependencySet>
    <dependencySet>
      <scope>provided</scope>
      <useProjectArtifact>false</useProjectArtifact>
      <includes>
        <include>dev.propolis:propolis-as-server</include>
      </includes>
      <outputFileNameMapping>as-server.jar</outputFileNameMapping>
    </dependencySet>
    <dependencySet>
      <scope>provided</scope>
      <useProjectArtifact>false</useProjectArtifact>
      <includes>
        <include>dev.propolis:propolis-hivemq-extension</include>
      </includes>
      <unpack>true</unpack>
      <outputDirectory>extension</outputDirectory>
    </dependencySet>
  </dependencySets>
  <fileSets>
    <fileSet>
      <directory>stock-broker/target/dependency</directory>
      <outputDirectory>broker</outputDirectory>
    </fileSet>
  </fileSets>
</assembly>
