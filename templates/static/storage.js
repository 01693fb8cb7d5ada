// What is kept for this tab. In an LMS's frame, a browser that blocks third-party cookies refuses sessionStorage too,
// and nothing is kept.

function open() {
  try {
    return sessionStorage;
  } catch {
    return { getItem: () => null, setItem() {}, removeItem() {}, clear() {} };
  }
}

export const tabStorage = open();
