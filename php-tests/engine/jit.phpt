--TEST--
Hot loops that switch give the interpreter's results under the JIT, which stays on
--EXTENSIONS--
opcache
--FILE--
<?php
require_once __DIR__ . '/../support/report.inc';
require_once __DIR__ . '/../support/child.inc';

$code = <<<'PHP'
    function crunch($seed) {
        for ($i = 0, $sum = $seed, $real = 0.5; $i < 20000; $i++) {
            $sum = ($sum * 31 + $i) % 1000003;
            $real += $i % 97 ? $sum / 7 : $seed;
            if ($i % 50 === $seed) suspend();
            if ($i % 4000 === 0) try { await(spawn(fn() => throw new Cancellation())); } catch (Cancellation) { $sum++; }
        }
        return "$sum/$real";
    }
    $all = array_map(fn($seed) => spawn('crunch', $seed), [1, 2, 3]);
    echo json_encode([opcache_get_status()['jit']['on'] ?? false, [crunch(4), ...array_map(await(...), $all)]]);
    PHP;
[, $expected] = json_decode(capture_php($code, ['opcache.enable_cli' => 0])[0]);
foreach (['tracing', 'function'] as $mode) {
    $ini = ['opcache.enable_cli' => 1, 'opcache.file_update_protection' => 0, 'opcache.jit_buffer_size' => '16M'];
    [$output, $status] = capture_php($code, $ini + ['opcache.jit' => $mode]);
    [$isOn, $results] = json_decode($output);
    show($mode, $isOn, count($results), $results === $expected, $status);
}
?>
--EXPECT--
tracing: true 4 true 0
function: true 4 true 0
