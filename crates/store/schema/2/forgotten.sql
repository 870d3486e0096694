-- Digests that name the rules, prompts and conversations that the user had forgotten, so that no
-- import brings them back. They are not of the words.
CREATE TABLE forgotten (digest INTEGER PRIMARY KEY);
