--TEST--
curl_multi_select() waits during a name look-up and after it, when libcurl has had its own wake-up call
--EXTENSIONS--
curl
pcntl
--FILE--
<?php
use function Async\{delay, spawn};

require __DIR__ . '/../io/sandbox.inc';

$company = spawn(delay(...), 600_000);
$curl = curl_init('http://' . slow_name(SLOW) . ':' . PLAIN_PORT . '/' . 4 * SLOW . '/200');
curl_setopt_array($curl, [CURLOPT_RETURNTRANSFER => true, CURLOPT_PROXY => '']);
curl_multi_add_handle($multi = curl_multi_init(), $curl);
for ($selects = 0; curl_multi_exec($multi, $running) === CURLM_OK && $running; $selects++) {
    curl_multi_select($multi, 10);
}
show('transfer', curl_multi_info_read($multi)['result'], curl_multi_getcontent($curl));
// libcurl's own timers account for a dozen or two. A loop that spins makes many thousands.
show('few selects', $selects < 200 ?: $selects);
$company->cancel();
?>
--EXPECT--
transfer: 0 "done"
few selects: true
