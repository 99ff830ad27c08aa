<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.readshape</groupId>
    <artifactId>readshape-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>readshape-embedded</artifactId>
  <description>Readshape inside a Java application.</description>

  <dependencies>
    <dependency>
      <groupId>dev.readshape</groupId>
      <artifactId>readshape-search</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.readshape</groupId>
      <artifactId>readshape-writes</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.readshape</groupId>
      <artifactId>readshape-engine</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.readshape</groupId>
      <artifactId>readshape-postgres</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.readshape</groupId>
      <artifactId>readshape-sqlite</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.datatype</groupId>
      <artifactId>jackson-datatype-jsr310</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.readshape</groupId>
      <artifactId>readshape-testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- The tests run in a host that is short of direct memory. -->
          <argLine>-XX:MaxDirectMemorySize=64m</argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
