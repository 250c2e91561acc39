<!-- The jars of Hadoop's key management server, which has a class path of its own. Maven only copies them. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>bobbin</groupId>
  <artifactId>lab-kms</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <!-- Taskfile.yml supplies kms.version. -->
  <dependencies>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-kms</artifactId>
      <version>${kms.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-common</artifactId>
      <version>${kms.version}</version>
    </dependency>
  </dependencies>
</project>
