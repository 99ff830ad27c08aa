<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.readshape</groupId>
    <artifactId>readshape-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>readshape-plan</artifactId>
  <description>Values, types, expressions, plans, the catalog and the source interface.</description>

  <dependencies>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
  </dependencies>
</project>
