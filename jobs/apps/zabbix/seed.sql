-- Made-up data on top of Zabbix's own. Admin's password is the PASSWORD of job.json.
UPDATE users SET passwd = '$2y$10$Utc3EWyeFFa0QwupZhDaBe8rz2WTSVO0rdNhwfnYzjrh63rAYYGj.',
    url = 'zabbix.php?action=host.list' WHERE username = 'Admin';

-- No Zabbix server runs, so do not look for one. The stock dashboards would fetch map tiles.
UPDATE config SET server_check_interval = 0;
DELETE FROM widget WHERE type IN ('geomap', 'systeminfo');

INSERT INTO hstgrp (groupid, name, uuid) VALUES
    (101, 'Branch Lyon', MD5('101')),
    (102, 'Branch Lyon Est', MD5('102')),
    (103, 'Branch Malmö', MD5('103')),
    (104, 'Head office', MD5('104')),
    (105, 'R&D lab', MD5('105')),
    (106, 'Warehouse', MD5('106'));

INSERT INTO hosts (hostid, host, name, description) VALUES
    (20001, 'hq-gateway', 'hq-gateway', ''),
    (20002, 'lyon-nas-10', 'lyon-nas-10', '');
INSERT INTO hosts_groups (hostgroupid, hostid, groupid) VALUES (20001, 20001, 104), (20002, 20002, 101);
