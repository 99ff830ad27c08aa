package dev.readshape.tests.packaging;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Dependencies point one way, and each library stays inside the module whose job it does. */
class ModuleOrderTest {
    static {
        // The libraries' own classes need only be named.
        ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
    }

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location ->
                    !location.contains("/dev/readshape/testkit/") && !location.contains("/dev/readshape/examples/"))
            .importPackages("dev.readshape");

    @Test
    void modulesUseOnlyThoseBelowThem() {
        var modules = layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .ensureAllClassesAreContainedInArchitecture();
        for (String module :
                List.of("cli", "server", "planner", "sinks", "postgres", "sqlite", "engine", "model", "prevalence")) {
            modules = modules.layer(module).definedBy("dev.readshape.%s..".formatted(module));
        }
        modules.layer("embedded")
                .definedBy("dev.readshape")
                .whereLayer("cli")
                .mayOnlyAccessLayers("server", "planner", "engine", "model")
                .whereLayer("server")
                .mayOnlyAccessLayers("planner", "engine", "model")
                .whereLayer("embedded")
                .mayOnlyAccessLayers("engine", "model")
                .whereLayer("planner")
                .mayOnlyAccessLayers("engine", "model")
                .whereLayer("sinks")
                .mayOnlyAccessLayers("postgres", "engine", "model")
                .whereLayer("postgres")
                .mayOnlyAccessLayers("engine", "model")
                .whereLayer("sqlite")
                .mayOnlyAccessLayers("engine", "model")
                .whereLayer("engine")
                .mayOnlyAccessLayers("model", "prevalence")
                .whereLayer("model")
                .mayNotAccessAnyLayer()
                .whereLayer("prevalence")
                .mayNotAccessAnyLayer()
                .check(PRODUCT);
    }

    @ParameterizedTest
    @CsvSource({
        "picocli, cli",
        "io.netty, server",
        "org.apache.kafka, sinks",
        "com.mongodb, sinks",
        "org.apache.lucene, engine.search",
        "org.snakeyaml, model"
    })
    void aLibraryStaysInItsPlace(String library, String place) {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.readshape.%s..".formatted(place))
                .should()
                .dependOnClassesThat()
                .resideInAPackage(library + "..")
                .check(PRODUCT);
    }
}
