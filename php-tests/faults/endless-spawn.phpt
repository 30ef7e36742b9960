--TEST--
An endless spawn() loop ends at memory_limit, with the process not far above it
--SKIPIF--
<?php if (getenv('USE_ZEND_ALLOC') === '0') die('skip needs the memory manager'); ?>
--FILE--
<?php
require_once __DIR__ . '/../support/child.inc';

$measure = <<<'PHP'
    function peak() { return sscanf(strstr(file_get_contents('/proc/self/status'), 'VmHWM'), 'VmHWM: %d')[0] >> 10; }
    function down($n) { $n ? array_map('down', [$n - 1]) : delay(60000); }
    function breed() { spawn('breed'); spawn('breed'); delay(60000); }
    $before = peak();
    register_shutdown_function(function () use ($before) {
        ini_set('memory_limit', '-1');
        echo "\ngrew by ", peak() - $before, " MB\n";
    });
    PHP;

foreach ([
    'never started' => 'while (true) spawn(fn() => 1);',
    'waiting' => 'while (true) { spawn(delay(...), 60000); suspend(); }',
    'each spawns two' => 'breed();',
    'each in a scope' => 'while (true) { Scope::inherit()->spawn(delay(...), 60000); suspend(); }',
    'deep native stacks' => 'for ($i = 0; $i < 20000; $i++) { spawn("down", 100); suspend(); } exit;',
] as $name => $loop) {
    [$output, $status] = capture_php($measure . $loop, ['memory_limit' => '16M']);
    $growth = preg_match('/grew by (\d+) MB/', $output, $match) ? (int) $match[1] : PHP_INT_MAX;
    $namesLimit = preg_match('/Allowed memory size|memory_limit/', $output);
    echo "$name: status $status, ", $namesLimit ? 'names the limit' : substr($output, 0, 300), ', ';
    echo $growth <= 64 ? 'within four times the limit' : "grew by $growth MB", "\n";
}
?>
--EXPECT--
never started: status 255, names the limit, within four times the limit
waiting: status 255, names the limit, within four times the limit
each spawns two: status 255, names the limit, within four times the limit
each in a scope: status 255, names the limit, within four times the limit
deep native stacks: status 255, names the limit, within four times the limit
