--TEST--
A \Cancellation chains with the other roots in both directions, also through finally
--FILE--
<?php
use Async\AsyncCancellation;

function links($link)
{
    for ($names = []; $link; $link = $link->getPrevious()) {
        $names[] = $link->getMessage();
    }
    return implode(' < ', $names);
}

$chain = new Exception('d', 0, new Cancellation('c', 0, new Error('b', previous: new AsyncCancellation('a'))));
echo links($chain), "\n";
preg_match_all('/^(?:Next )?(\S+: \w) in/m', $chain, $printed);
echo implode(', ', $printed[1]), "\n";

try {
    try {
        try {
            throw new Exception('first');
        } finally {
            throw new Cancellation('second', 0, new Cancellation('own cause'));
        }
    } finally {
        throw new Error('third');
    }
} catch (Error $error) {
    echo links($error), "\n";
}
?>
--EXPECT--
d < c < b < a
Async\AsyncCancellation: a, Error: b, Cancellation: c, Exception: d
third < second < own cause < first
