--TEST--
The judge notices programs that break an invariant on purpose, and they shrink to the cause
--EXTENSIONS--
pcntl
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip needs the memory manager'); ?>
--FILE--
<?php
namespace Stress;

require_once __DIR__ . '/runner.inc';

foreach ([
    'suspend();',
    'enter();',
    'leave(0); leave(0);',
    'boom();',
    '$w->sendAsync(2); $w->channels[2]->recv();',
    '$w->sendAsync(2); got($value = $w->channels[2]->recv()); got($value);',
    '$GLOBALS["kept"][] = $w;',
    '$GLOBALS["kept"][] = str_repeat("x", random_int(50, 60));',
    '$GLOBALS["kept"][] = fopen(__FILE__, "r");',
    '(new Channel())->recv();',
    'pcntl_alarm(1); while (true);',
] as $statement) {
    echo run_source(render([[$statement, []]], 1))[0] ?? 'clean', "\n";
}

$tree = [['suspend();', []], ['try { BODY } finally { BODY }', [[['delay(0);', []]], [['suspend();', []], ['boom();', []]]]]];
echo json_encode(shrink($tree, 1, 'an error was lost')), "\n";
?>
--EXPECT--
clean
a finally block did not run
a finally block ran twice
an error was lost
a value was lost
a value arrived twice
leaked Scope
leaked memory
leaked descriptors
a waiter was not woken
hang
[["boom();",[]]]
