package dev.readshape.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.readshape.model.error.ErrorCode;
import dev.readshape.model.error.ModelException;
import dev.readshape.model.error.ReadshapeException;
import java.io.PrintWriter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The entry point: it picks the command, and turns any failure into a message and an exit status. */
@Command(
        name = "readshape",
        description = "Serves read models from memory, kept equal to PostgreSQL or SQLite.",
        mixinStandardHelpOptions = true,
        versionProvider = Main.Version.class,
        scope = ScopeType.INHERIT,
        usageHelpAutoWidth = true,
        footer = "%nAn option --some-name can also be set by the variable READSHAPE_SOME_NAME.",
        subcommands = {
            DemoCommand.class,
            InitCommand.class,
            PlanCommand.class,
            MeasureCommand.class,
            SqlCommand.class,
            ExplainCommand.class,
            SetupCommand.class,
            TeardownCommand.class,
            ServeCommand.class,
            ReloadCommand.class,
            VerifyCommand.class,
            StatusCommand.class,
            picocli.AutoComplete.GenerateCompletion.class
        })
public final class Main {
    static final int DONE = 0;
    static final int FAILED = 1;
    static final int WRONG_CALL = 2;
    static final int DIFFERENT = 3;

    /** Reads the version from the jar's manifest. */
    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"readshape " + Main.class.getPackage().getImplementationVersion()};
        }
    }

    private Main() {}

    public static void main(String[] arguments) {
        // Every message is in English, so its numbers are written to match.
        Locale.setDefault(Locale.ROOT);
        Logs.toStandardError();
        CommandLine command = new CommandLine(new Main())
                .setOut(new PrintWriter(System.out, true, UTF_8))
                .setErr(new PrintWriter(System.err, true, UTF_8))
                .setExpandAtFiles(false)
                .setDefaultValueProvider(Main::fromEnvironment)
                .setParameterExceptionHandler((failure, words) -> reportWrongCall(failure))
                .setExecutionExceptionHandler((failure, failed, parsed) -> report(failure, failed.getErr()));
        System.exit(command.execute(arguments));
    }

    private static @Nullable String fromEnvironment(ArgSpec argument) {
        if (!(argument instanceof OptionSpec option) || option.usageHelp() || option.versionHelp()) {
            return null;
        }
        String value = System.getenv("READSHAPE_"
                + option.longestName().substring(2).replace('-', '_').toUpperCase(Locale.ROOT));
        return value == null || value.isBlank() ? null : value.strip().replace("${", "$${");
    }

    private static int reportWrongCall(ParameterException failure) {
        CommandLine command = failure.getCommandLine();
        command.getErr().println("readshape: " + failure.getMessage());
        if (command.getParent() == null && !(failure instanceof CommandLine.UnmatchedArgumentException)) {
            command.usage(command.getErr());
        } else if (!CommandLine.UnmatchedArgumentException.printSuggestions(failure, command.getErr())) {
            command.getErr()
                    .println("  see `%s --help`"
                            .formatted(command.getCommandSpec().qualifiedName()));
        }
        return WRONG_CALL;
    }

    private static int report(Exception cause, PrintWriter err) {
        ReadshapeException failure = ReadshapeException.of(cause);
        err.println(
                failure instanceof ModelException
                        ? failure.getMessage()
                        : "readshape: " + failure.getMessage() + "\n  " + failure.hint());
        return failure.code() == ErrorCode.INVALID_MODEL || failure.code() == ErrorCode.INVALID_ARGUMENT
                ? WRONG_CALL
                : FAILED;
    }
}
