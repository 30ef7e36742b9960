--TEST--
curl's callbacks may wait, throw and be cancelled, and coroutines may share easy and multi handles
--EXTENSIONS--
curl
--FILE--
<?php
use function Async\{await, delay, spawn};

require __DIR__ . '/drivers.inc';
require __DIR__ . '/suite.inc';

function run_in_multi($curl)
{
    curl_multi_add_handle($multi = curl_multi_init(), $curl);
    while (curl_multi_exec($multi, $running) === CURLM_OK && $running) {
        curl_multi_select($multi);
    }
    return curl_multi_info_read($multi)['result'] === CURLE_OK;
}

/** A transfer whose callback of this kind runs $action first. */
function with_callback($kind, $text, $action, &$body = '')
{
    $curl = new_transfer(port('http'), $text, slowed(2));
    [$body, $unsent] = ['', $text];
    $write = function ($curl, $bytes) use (&$body) {
        $body .= $bytes;
        return strlen($bytes);
    };
    $read = function () use (&$unsent) {
        return [$unsent, $unsent = ''][0];
    };
    $after = fn($then) => fn(...$arguments) => [$action(), $then(...$arguments)][1];
    curl_setopt_array($curl, match ($kind) {
        'write' => [CURLOPT_WRITEFUNCTION => $after($write)],
        'header' => [CURLOPT_HEADERFUNCTION => $after(fn($curl, $line) => strlen($line))],
        'progress' => [CURLOPT_NOPROGRESS => false, CURLOPT_PROGRESSFUNCTION => $after(fn() => 0)],
        'read' => [CURLOPT_UPLOAD => true, CURLOPT_INFILESIZE => strlen($text), CURLOPT_HTTPHEADER => ['Expect:'],
            CURLOPT_READFUNCTION => $after($read)],
    } + [CURLOPT_WRITEFUNCTION => $write]);
    return $curl;
}

foreach (['easy' => curl_exec(...), 'multi' => run_in_multi(...)] as $way => $run) {
    foreach (['write', 'header', 'progress', 'read'] as $kind) {
        run_scenario("$way, $kind callbacks overlap", function () use ($run, $kind) {
            $inside = $most = 0;
            $wait = function () use (&$inside, &$most) {
                $most = max($most, ++$inside);
                delay($most > 1 ? 1 : slowed(200));
                $inside--;
            };
            $fetch = fn($text) => start(fn() => $run(with_callback($kind, $text, $wait, $body)) ? $body : false);
            same(['a', 'b', 'c'], await_each(array_map($fetch, ['a', 'b', 'c'])));
            check($most > 1, 'overlap', $most);
        });
        run_scenario("$way, $kind callback makes a request", function () use ($run, $kind) {
            $inner = fn() => same('inner', curl_exec(new_transfer(port('http'), 'inner')));
            $other = spawn(delay(...), 10_000);
            try {
                same([true, 'outer'], [$run(with_callback($kind, 'outer', $inner, $body)), $body]);
            } finally {
                $other->cancel();
            }
        });
        run_scenario("$way, $kind callback is cancelled", function () use ($run, $kind) {
            cancel_while_waiting(fn() => $run(with_callback($kind, 'peer_stalled', fn() => delay(10_000))), 20);
            cancel_while_waiting(fn() => $run(with_callback($kind, 'text', fn() => delay(10_000))), 20);
        });
        run_scenario("$way, $kind callback throws after a wait", function () use ($run, $kind) {
            $error = new Exception('from the callback');
            $curl = with_callback($kind, 'text', fn() => [delay(1), throw $error]);
            curl_setopt($curl, CURLOPT_TIMEOUT_MS, slowed(200));
            same($error, await(start(fn() => $run($curl))));
        });
    }
}
echo "callbacks\n";

run_scenario('two coroutines run one easy handle', function () {
    $curl = new_transfer(port('http'), slow(30));
    same([slow(30), slow(30)], await_each([start(fn() => curl_exec($curl)), start(fn() => curl_exec($curl))]));
});
run_scenario('options and curl_reset wait for the transfer', function () {
    $curl = new_transfer(port('http'), slow(30));
    $transfer = start(fn() => curl_exec($curl));
    await_each([spawn(curl_setopt(...), $curl, CURLOPT_RETURNTRANSFER, false), spawn(curl_reset(...), $curl)]);
    same(slow(30), await($transfer));
});
run_scenario('a transfer that joins a multi handle wakes its selector', function () {
    $client = new MultiClient(port('http'), 20);
    $stalled = start(fn() => $client->get('peer_stalled'));
    delay(slowed(20));
    [$took] = measure(fn() => same('quick', $client->get('quick')));
    check($took < slowed(500), 'it at once', $took);
    $stalled->cancel();
});
run_scenario('twenty share a multi handle, and one is cancelled', function () {
    $client = new MultiClient(port('http'), 20);
    $texts = array_map(fn($n) => slow(200, "text$n"), range(1, 19));
    [$took, $used] = measure(function () use ($client, $texts) {
        $others = array_map(fn($text) => start(fn() => $client->get($text)), $texts);
        cancel_while_waiting(fn() => $client->get('peer_stalled'));
        same($texts, await_each($others));
    });
    check($took < slowed(900) && $used < slowed(120), 'an idle overlap', $took, $used);
});
run_scenario('an easy handle is changed while a multi callback of its own waits', function () {
    $entered = new Async\Channel(1);
    $curl = with_callback('write', 'text', fn() => [$entered->sendAsync(true), delay(slowed(40))], $body);
    $transfer = start(fn() => run_in_multi($curl));
    $entered->recv();
    outcome(fn() => curl_setopt($curl, CURLOPT_WRITEFUNCTION, fn($curl, $bytes) => strlen($bytes)));
    outcome(fn() => curl_reset($curl));
    same([true, 'text'], [await($transfer), $body]);
});
run_scenario('the output file is closed under a transfer', function () {
    $curl = new_transfer(port('http'), slow(40));
    curl_setopt($curl, CURLOPT_FILE, $file = tmpfile());
    $transfer = start(fn() => @curl_exec($curl));
    delay(slowed(10));
    outcome(fn() => fclose($file));
    $next = tmpfile();
    ob_start();
    await($transfer);
    ob_end_clean();
    same(0, fstat($next)['size']);
});
echo "sharing\n";
?>
--EXPECT--
callbacks
sharing
