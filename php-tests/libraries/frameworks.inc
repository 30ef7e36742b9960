<?php

use function Async\delay;

/** Six coroutines nest transactions, each on its own object from $connect. The odd ones roll back. */
function check_own_objects($db, $connect, $insert)
{
    $ids = await_each(start_many(6, function ($n) use ($connect, $insert) {
        $connection = $connect();
        $connection->beginTransaction();
        $id = $insert($connection, "n$n");
        delay(5);
        $connection->beginTransaction();
        $insert($connection, 'nested');
        $connection->rollBack();
        $n % 2 ? $connection->rollBack() : $connection->commit();
        return (int) $id;
    }));
    same([], array_filter($ids, is_object(...)));
    $rows = $db->outside->query("SELECT name, id FROM $db->table ORDER BY name")->fetchAll(PDO::FETCH_KEY_PAIR);
    same(['n0' => $ids[0], 'n2' => $ids[2], 'n4' => $ids[4]], $rows);
}

/** Two coroutines use one object by mistake. A row may be there only if its transaction was reported as committed. */
function check_shared_object($db, $connection, $insert)
{
    $transaction = fn($name, $pause, $end) => start(function () use ($connection, $insert, $name, $pause, $end) {
        delay($pause[0]);
        $connection->beginTransaction();
        try {
            $insert($connection, $name);
        } catch (Exception $failure) {
            $connection->rollBack();
            throw $failure;
        }
        delay($pause[1]);
        $connection->$end();
        return 'done';
    });
    [$first, $second] = await_each([$transaction('committed', [0, 80], 'commit'), $transaction('rolled back', [40, 0], 'rollBack')]);
    same($first === 'done' ? ['committed'] : [], $db->names());
    check($first instanceof Exception || $second instanceof Exception, 'an error', $first, $second);
}
