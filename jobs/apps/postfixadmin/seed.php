<?php
// Fills mail.db in the current folder with made-up mailboxes, and lists them in seed.json for judge.py.
const STAMP = '2025-05-06 09:00:00';
const MEGABYTE = 1024000; // As PostfixAdmin counts it.

$db = new PDO('sqlite:mail.db');

function insert(string $table, array $row): void
{
    global $db;
    $row += ['created' => STAMP, 'active' => 1];
    if ($table !== 'domain_admins') {
        $row['modified'] = STAMP;
    }
    $marks = implode(',', array_fill(0, count($row), '?'));
    $db->prepare("INSERT INTO $table (" . implode(',', array_keys($row)) . ") VALUES ($marks)")
        ->execute(array_values($row));
}

$admin = 'it@elbwerk.example';
$hash = password_hash('Kiesel-Ufer-529', PASSWORD_BCRYPT);
insert('admin', ['username' => $admin, 'password' => $hash, 'superadmin' => 1]);
insert('domain_admins', ['username' => $admin, 'domain' => 'ALL']);

$people = [
    'elbwerk.example' => ['anna', 'hanna', 'b.kranz', 'c.oezdemir', 'einkauf', 'j.voss', 'lager', 'm.roth', 'p.lenz'],
    'elbwerk.example.org' => ['einkauf', 'presse'],
    'moorhof.example' => ['hofladen', 'k.brandt', 's.weiss', 't.nowak'],
];
foreach ($people as $domain => $names) {
    // One mailbox may have up to 5000 MB.
    insert('domain', ['domain' => $domain, 'description' => '', 'aliases' => 50, 'mailboxes' => 50,
        'maxquota' => 5000, 'quota' => 0, 'transport' => 'virtual']);
    foreach ($names as $name) {
        $address = "$name@$domain";
        insert('mailbox', ['username' => $address, 'password' => $hash, 'name' => ucwords(strtr($name, '.', ' ')),
            'maildir' => "$domain/$name/", 'quota' => 500 * MEGABYTE, 'local_part' => $name, 'domain' => $domain,
            'email_other' => "$name@alt.example"]);
        insert('alias', ['address' => $address, 'goto' => $address, 'domain' => $domain]);
    }
}
$columns = 'username, name, quota, email_other, active, password';
file_put_contents('seed.json', json_encode($db->query("SELECT $columns FROM mailbox")->fetchAll(PDO::FETCH_ASSOC)));
