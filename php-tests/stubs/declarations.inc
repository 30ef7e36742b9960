<?php

/** One line for each function, class and member. */
function declarations($functions, $classes)
{
    $lines = array_map(fn($name) => signature(new ReflectionFunction($name)), $functions);
    foreach ($classes as $name) {
        $class = new ReflectionClass($name);
        $kind = $class->isInterface() ? 'interface' : ($class->isEnum() ? 'enum' : modifiers($class) . ' class');
        $interfaces = $class->getInterfaceNames();
        sort($interfaces);
        $lines[] = "$kind $name extends " . get_parent_class($name) . ' implements ' . implode(', ', $interfaces);
        $own = fn($members) => array_filter($members, fn($member) => $member->class === $name);
        foreach ($own($class->getMethods()) as $method) {
            $lines[] = "$name: " . modifiers($method) . ' ' . signature($method);
        }
        foreach ($own($class->getProperties()) as $property) {
            $default = $property->hasDefaultValue() ? ' = ' . json_encode($property->getDefaultValue()) : '';
            $lines[] = "$name: " . modifiers($property) . " {$property->getType()} \$$property->name$default";
        }
        foreach (array_keys($class->getConstants()) as $position => $constant) {
            $value = $class->getConstant($constant);
            $lines[] = "$name: constant $position, $constant = " . json_encode(is_object($value) ? $value->value ?? null : $value);
        }
    }
    return $lines;
}

/** Loads stub files, in whatever order their classes need, and describes what they declare. */
function declarations_in($files)
{
    $classes = fn() => [...get_declared_classes(), ...get_declared_interfaces()];
    [$functionsBefore, $classesBefore] = [get_defined_functions()['user'], $classes()];
    $pending = array_map(file_get_contents(...), $files);
    $load = function ($pattern) use (&$pending) {
        foreach (array_keys(preg_grep($pattern, $pending)) as $index) {
            // PHP code may not implement Throwable itself.
            $code = str_replace('implements Throwable', 'implements ThrowableStandIn', $pending[$index] ?? '');
            unset($pending[$index]);
            eval("?>$code");
        }
    };
    spl_autoload_register(fn($name) => $load('/^interface ' . basename(strtr($name, '\\', '/')) . '\b/m'));
    $load('/^/');
    $lines = declarations(array_values(array_diff(get_defined_functions()['user'], $functionsBefore)), array_diff($classes(), $classesBefore));
    return str_replace('ThrowableStandIn', 'Throwable', $lines);
}

interface ThrowableStandIn extends Stringable
{
}

function signature($function)
{
    $parameter = fn($parameter) => type($parameter->getType()) . ' '
        . ($parameter->isPassedByReference() ? '&' : '') . ($parameter->isVariadic() ? '...' : '') . "\$$parameter->name"
        . ($parameter->isDefaultValueAvailable() ? ' = ' . json_encode($parameter->getDefaultValue()) : '');
    return "$function->name(" . implode(', ', array_map($parameter, $function->getParameters())) . '): ' . type($function->getReturnType());
}

function type($type)
{
    return str_replace('Traversable|array', 'iterable', (string) $type);
}

function modifiers($member)
{
    return implode(' ', Reflection::getModifierNames($member->getModifiers()));
}
