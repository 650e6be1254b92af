import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import javax.annotation.processing.AbstractProcessor;
import javax.annotation.processing.RoundEnvironment;
import javax.annotation.processing.SupportedAnnotationTypes;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.TypeElement;
import jdk.javadoc.doclet.DocletEnvironment;
import jdk.javadoc.doclet.StandardDoclet;

/** Holds javac or javadoc still in the middle of its work, so that its heap can be dumped. */
@SupportedAnnotationTypes("*")
public final class Hold extends AbstractProcessor {
  static boolean hold() {
    System.out.println("holding");
    while (true) LockSupport.park();
  }

  @Override
  public SourceVersion getSupportedSourceVersion() {
    return SourceVersion.latest();
  }

  @Override
  public boolean process(Set<? extends TypeElement> annotations, RoundEnvironment round) {
    return hold();
  }

  public static final class Doclet extends StandardDoclet {
    @Override
    public boolean run(DocletEnvironment environment) {
      return super.run(environment) && hold();
    }
  }
}
