<?php

/** Prints one line: the label, then each value in a short form. */
function show($label, ...$values)
{
    echo $label, ': ', implode(' ', array_map(describe(...), $values)), "\n";
}

/** What the action returns or throws. */
function outcome($action)
{
    try {
        return $action();
    } catch (Throwable $thrown) {
        return $thrown;
    }
}

/** Prints what the action returns or throws. */
function attempt($label, $action)
{
    show($label, outcome($action));
}

function describe($value)
{
    return match (true) {
        $value instanceof Throwable => $value::class . "({$value->getMessage()})",
        is_object($value) => $value::class,
        is_resource($value) => get_resource_type($value),
        default => json_encode($value, JSON_UNESCAPED_SLASHES),
    };
}
