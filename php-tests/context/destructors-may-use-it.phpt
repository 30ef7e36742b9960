--TEST--
The destructor of a replaced or removed value may change the context and wait
--FILE--
<?php
use function Async\{current_context, delay};

require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/stand_ins.inc';

$context = current_context();
$meddler = fn($name) => new OnDestruct(function () use ($context, $name) {
    delay(1);
    foreach (range(1, 50) as $n) {
        $context->set("$name$n", $n);
    }
    show($name, $context->find('key'));
});
$context->set('key', $meddler('replaced'))->set('key', 'new', true);
$context->set('key', $meddler('removed'), true)->unset('key');
show('kept', $context->get('replaced50'), $context->get('removed50'));
?>
--EXPECT--
replaced: "new"
removed: null
kept: 50 50
