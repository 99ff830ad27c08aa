<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.readshape</groupId>
    <artifactId>readshape-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>readshape-proxy</artifactId>
  <description>The PostgreSQL proxy.</description>

  <dependencies>
    <dependency>
      <groupId>dev.readshape</groupId>
      <artifactId>readshape-server</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.readshape</groupId>
      <artifactId>readshape-planner</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.readshape</groupId>
      <artifactId>readshape-postgres</artifactId>
    </dependency>
    <dependency>
      <groupId>com.ongres.scram</groupId>
      <artifactId>scram-client</artifactId>
      <version>3.4</version>
    </dependency>
    <dependency>
      <groupId>com.ongres.stringprep</groupId>
      <artifactId>stringprep</artifactId>
      <version>2.4</version>
    </dependency>
  </dependencies>
</project>
