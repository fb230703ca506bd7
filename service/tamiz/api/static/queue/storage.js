// The queue's work, kept in this browser: the file, the thresholds and the labels.
// Every function here rejects if the browser blocks storage or has no room.

let opened;

function open() {
  return new Promise((resolve, reject) => {
    // Two deployments behind one proxy share an origin.
    const request = indexedDB.open(`tamiz ${location.pathname}`);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("work");
      request.result.createObjectStore("labels");
    };
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function transact(store, method, ...values) {
  const mode = method.startsWith("get") ? "readonly" : "readwrite";
  const transaction = (await (opened ??= open())).transaction(store, mode);
  const request = transaction.objectStore(store)[method](...values);
  // Without this, a reload in the next moment would abort it.
  transaction.commit();
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

export const load = (store, key) => transact(store, "get", key);
export const loadAll = (store) => transact(store, "getAll");
export const save = (store, key, value) => transact(store, "put", value, key);
export const remove = (store, key) => transact(store, "delete", key);
export const clear = (store) => transact(store, "clear");
