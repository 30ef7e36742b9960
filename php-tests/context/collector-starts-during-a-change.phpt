--TEST--
Destructors that the collector runs during set() see the whole context
--FILE--
<?php
$ctx = new Async\Context; $ctx->set('name', 'kept'); $missed = 0;
class D { public $me; function __construct() { $this->me = $this; } function __destruct() { global $ctx, $missed; $missed += !$ctx->has('name'); } }
$all = []; for ($i = 0; $i < 60000; $i++) $all[] = new stdClass;
gc_collect_cycles();
for ($i = 0; $i < 60000; $i++) { $ctx->set('k', $all[$i], true); if ($i % 100 == 0) new D; }
echo "missed $missed\n";
?>
--EXPECTF--
missed 0
