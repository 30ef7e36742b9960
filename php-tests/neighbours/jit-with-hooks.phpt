--TEST--
Hot loops that switch in I/O, generators, callbacks and pooled PDO give the interpreter's results under both JITs
--EXTENSIONS--
pdo_sqlite
--SKIPIF--
<?php extension_loaded('Zend OPcache') or exit('skip needs opcache'); ?>
--FILE--
<?php
require __DIR__ . '/neighbours.inc';

$code = <<<'PHP'
    function numbers($seed) { for ($i = 0; $i < 1500; $i++) { $i % 7 || suspend(); yield $i % 200 ? $i * $seed : $i / 3; } }
    function pool_size($pdo) { return $pdo->getPool()?->count() > 0 ? 1 : 0; }
    function crunch($seed, $pdos) {
        [$near, $far] = socket_pair();
        spawn(function () use ($far) { while ($line = fgets($far)) fwrite($far, $line); });
        $sum = 0;
        foreach (numbers($seed) as $i => $number) {
            fwrite($near, "$number\n");
            $pdo = $pdos[$i % 300 ? 0 : 1];
            $sum += (float) fgets($near) + $pdo->query("SELECT $i")->fetchColumn() + pool_size($pdo);
            $sum += array_sum(array_map(fn($n) => suspend() ?? $n * $seed, [$i, 1]));
            $i % 500 || usleep(100);
        }
        return $sum;
    }
    $pdos = [new PDO('sqlite:file:a?mode=memory&cache=shared', options: [PDO::ATTR_POOL_ENABLED => true]), new PDO('sqlite::memory:')];
    $sums = Async\await_all_or_fail(array_map(fn($seed) => spawn('crunch', $seed, $pdos), [1, 2, 3]));
    echo json_encode([opcache_get_status()['jit']['on'] ?? false, $sums]);
    PHP;
[, $expected] = json_decode(capture_php($code, ['opcache.enable_cli' => 0])[0]);
foreach (['tracing', 'function'] as $mode) {
    $ini = ['opcache.enable_cli' => 1, 'opcache.file_update_protection' => 0, 'opcache.jit_buffer_size' => '16M'];
    [$output, $status] = capture_php($code, $ini + ['opcache.jit' => $mode]);
    [$isOn, $sums] = json_decode($output) ?? exit("$mode: status $status, $output");
    show($mode, $isOn, count($sums), $sums === $expected, $status);
}

?>
--EXPECT--
tracing: true 3 true 0
function: true 3 true 0
