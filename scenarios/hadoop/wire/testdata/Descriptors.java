import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.hadoop.hdfs.protocol.proto.ClientNamenodeProtocolProtos;
import org.apache.hadoop.hdfs.protocol.proto.DataTransferProtos;
import org.apache.hadoop.ipc.protobuf.IpcConnectionContextProtos;
import org.apache.hadoop.ipc.protobuf.ProtobufRpcEngine2Protos;
import org.apache.hadoop.ipc.protobuf.RpcHeaderProtos;
import org.apache.hadoop.thirdparty.protobuf.DescriptorProtos.FileDescriptorSet;
import org.apache.hadoop.thirdparty.protobuf.Descriptors.FileDescriptor;
import org.apache.hadoop.yarn.proto.ContainerManagementProtocol;
import org.apache.hadoop.yarn.proto.ResourceManagerAdministrationProtocol;
import org.apache.hadoop.yarn.proto.ResourceTracker;
import org.apache.hadoop.yarn.proto.SCMUploaderProtocol;
import org.apache.hadoop.yarn.proto.YarnSecurityTokenProtos;

/** Writes Hadoop's own description of what a node speaks to standard output, as a FileDescriptorSet. */
public class Descriptors {
  static final Set<FileDescriptor> files = new LinkedHashSet<>();

  public static void main(String[] args) throws Exception {
    add(RpcHeaderProtos.getDescriptor());
    add(ProtobufRpcEngine2Protos.getDescriptor());
    add(IpcConnectionContextProtos.getDescriptor());
    add(YarnSecurityTokenProtos.getDescriptor());
    add(ContainerManagementProtocol.getDescriptor());
    add(ResourceTracker.getDescriptor());
    add(ResourceManagerAdministrationProtocol.getDescriptor());
    add(SCMUploaderProtocol.getDescriptor());
    add(ClientNamenodeProtocolProtos.getDescriptor());
    add(DataTransferProtos.getDescriptor());
    var set = FileDescriptorSet.newBuilder();
    files.forEach(file -> set.addFile(file.toProto()));
    set.build().writeTo(System.out);
    System.out.flush();
  }

  static void add(FileDescriptor file) {
    file.getDependencies().forEach(Descriptors::add);
    files.add(file);
  }
}
