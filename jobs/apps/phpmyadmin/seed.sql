-- The books of a made-up firm: suppliers, their invoices, and stock items.
CREATE DATABASE firma;
USE firma;
CREATE USER buero@localhost IDENTIFIED BY 'leiser-Reiher-5931';
GRANT SELECT, INSERT, UPDATE, DELETE ON firma.* TO buero@localhost;

CREATE TABLE lieferanten (name VARCHAR(40) PRIMARY KEY);
INSERT INTO lieferanten VALUES ('Brandl'), ('Brandl Logistik'), ('Köhler & Söhne'), ('L''Atelier Vert'), ('Nordpapier'), ('Weidmann Bürobedarf');

CREATE TABLE rechnungen (
  id INT AUTO_INCREMENT PRIMARY KEY,
  nummer VARCHAR(20) NOT NULL UNIQUE,
  lieferant VARCHAR(40) NOT NULL REFERENCES lieferanten (name),
  faellig DATE NOT NULL,
  betrag DECIMAL(9, 2) NOT NULL CHECK (betrag > 0),
  zahlart ENUM ('Überweisung', 'Lastschrift', 'Karte') NOT NULL,
  notiz TEXT NOT NULL
);
INSERT INTO rechnungen (nummer, lieferant, faellig, betrag, zahlart, notiz)
  SELECT CONCAT('RE-', 500 + seq), 'Nordpapier', '2026-01-05' + INTERVAL seq WEEK, 40 * seq, 'Karte', 'Kopierpapier' FROM seq_1_to_6;

CREATE TABLE artikel (
  id INT AUTO_INCREMENT PRIMARY KEY,
  artikelnr VARCHAR(20) NOT NULL UNIQUE,
  bezeichnung VARCHAR(60) NOT NULL,
  bestand INT UNSIGNED NOT NULL,
  lager ENUM ('Zentrale', 'Nord', 'Nordost', 'Süd', 'Außenlager') NOT NULL,
  vermerk VARCHAR(250) NOT NULL
);
INSERT INTO artikel (artikelnr, bezeichnung, bestand, lager, vermerk)
  SELECT CONCAT('A-', seq), ELT(1 + seq % 4, 'Ordner', 'Toner', 'Locher', 'Heftklammern'), 100 + 3 * seq, 'Zentrale', 'nicht gezählt' FROM seq_1_to_60;
INSERT INTO artikel (artikelnr, bezeichnung, bestand, lager, vermerk) VALUES ('TÜR-4', 'Türstopper', 8, 'Zentrale', 'nicht gezählt');

-- The judges compare against this snapshot, which the office account cannot see.
CREATE DATABASE seed;
CREATE TABLE seed.rechnungen AS SELECT * FROM rechnungen;
CREATE TABLE seed.artikel AS SELECT * FROM artikel;
