<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.readshape</groupId>
    <artifactId>readshape-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>readshape-tests</artifactId>
  <description>Tests that span modules, against real databases.</description>

  <dependencies>
    <dependency>
      <groupId>dev.readshape</groupId>
      <artifactId>readshape-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.readshape</groupId>
      <artifactId>readshape-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.readshape</groupId>
      <artifactId>readshape-embedded</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
