<?xml version="1.0"?>
<ruleset name="true_async">
    <description>PSR-12 with type declarations, for all PHP but the tests.</description>

    <file>.</file>
    <arg name="extensions" value="php"/>
    <arg name="basepath" value="."/>
    <arg value="s"/>
    <exclude-pattern type="relative">^(build|php-tests|target)/*</exclude-pattern>
    <exclude-pattern type="relative">^run-tests\.php</exclude-pattern>
    <exclude-pattern type="relative">(^|/)vendor/*</exclude-pattern>

    <rule ref="PSR12"/>
    <rule ref="./scripts/phpcs/TrueAsync/Sniffs/Types/RequireTypesSniff.php"/>
    <rule ref="Generic.PHP.RequireStrictTypes">
        <exclude-pattern>/stubs/</exclude-pattern>
    </rule>

    <!-- A script declares its functions and runs them. -->
    <rule ref="PSR1.Files.SideEffects">
        <exclude-pattern>/(bench|examples)/</exclude-pattern>
    </rule>

    <!-- Stubs hold several classes in a file, and \Cancellation, which is global and has Exception's properties. -->
    <rule ref="PSR1.Classes.ClassDeclaration">
        <exclude-pattern>/stubs/</exclude-pattern>
    </rule>
    <rule ref="TrueAsync.Types.RequireTypes.Property">
        <exclude-pattern>/stubs/</exclude-pattern>
    </rule>
</ruleset>
