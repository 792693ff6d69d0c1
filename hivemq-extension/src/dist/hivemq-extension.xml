<?xml version="1.0" encoding="UTF-8"?>
<hivemq-extension>
  <id>propolis</id>
  <name>Propolis</name>
  <version>${project.version}</version>
  <!-- Above other extensions, so that Propolis decides on each client first. -->
  <priority>1000000</priority>
  <start-priority>1000000</start-priority>
</hivemq-extension>
