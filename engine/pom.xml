<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.readshape</groupId>
    <artifactId>readshape-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>readshape-engine</artifactId>
  <description>Keeps shapes current and answers reads.</description>

  <dependencies>
    <dependency>
      <groupId>dev.readshape</groupId>
      <artifactId>readshape-model</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.readshape</groupId>
      <artifactId>readshape-prevalence</artifactId>
    </dependency>
  </dependencies>
</project>
